"""The publications: their calendars, issues and deliveries."""
