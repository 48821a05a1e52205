"""What readers reach without a token: the feed and the player of each public publication."""

from fastapi import APIRouter

from app.web.public import feed, player

router = APIRouter()
for part in (feed, player):
    router.include_router(part.router)
