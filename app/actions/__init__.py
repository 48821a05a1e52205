"""What a user can have done. The commands, the API and the desk all call these."""
