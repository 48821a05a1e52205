"""The routes that a limited or a read-only token may use. Any other is closed to it.

To open a route, list it here and in `tests/app/web/test_permissions.py`. One that is open to
limited tokens must show and change nothing but the token's own papers. A `{slug}` in its path is
checked here, and its action trims what is said about others.
"""

from fastapi.routing import iter_route_contexts
from starlette.routing import Match
from starlette.types import Scope

from app.actions.call import Caller, Permission

_OPEN_TO = {
    Permission.READ_PAPERS: {
        "GET /api/v1/publications",
        "GET /api/v1/publications/{slug}",
        "GET /api/v1/publications/{slug}/changes",
        "GET /api/v1/publications/{slug}/deliveries",
        "GET /api/v1/publications/{slug}/editions",
        "GET /api/v1/publications/{slug}/editions/{date}",
        "GET /api/v1/publications/{slug}/editions/{date}.{format}",
        "GET /desk",
        "GET /desk/publications",
        "GET /desk/publications/{slug}",
        "GET /desk/publications/{slug}/months/{month}/files",
        "GET /desk/publications/{slug}/months/{month}/proof",
        "GET /desk/publications/{slug}/outstanding",
        "GET /desk/publications/{slug}/outstanding/files",
        "GET /desk/publications/{slug}/{date}",
        "GET /desk/publications/{slug}/{date}.{format}",
        "POST /desk/sign-out",
    },
    Permission.CHANGE_ISSUES: {
        "POST /api/v1/publications/{slug}/editions",
        "POST /api/v1/publications/{slug}/editions/{date}/skip",
        "POST /api/v1/publications/{slug}/editions/{date}/swap",
        "GET /desk/publications/{slug}/months/{month}/assign",
        "POST /desk/publications/{slug}/months/{month}/assign",
        "GET /desk/publications/{slug}/{date}/{action}",
        "POST /desk/publications/{slug}/{date}/{action}",
    },
    Permission.READ_STOCK: {
        "GET /metrics",
        "GET /api/v1/batches",
        "GET /api/v1/batches/{batch_id}",
        "GET /api/v1/claims",
        "GET /api/v1/hold",
        "GET /api/v1/puzzles",
        "GET /api/v1/puzzles/{puzzle_id}",
        "GET /api/v1/report",
        "GET /api/v1/stock",
        "POST /api/v1/count",
        "POST /api/v1/grade",
        "POST /api/v1/hint",
        "POST /api/v1/solve",
        "GET /desk/",
        "GET /desk/batches",
        "GET /desk/batches/{batch_id}",
        "GET /desk/hold",
        "GET /desk/practice",
        "GET /desk/practice/{kind}/{level}/{code}",
        "POST /desk/practice/{kind}/{level}/{code}/{aid}",
        "GET /desk/report",
        "GET /desk/report/{month}.{format}",
        "GET /desk/puzzles",
        "GET /desk/puzzles/{puzzle_id}",
        "GET /desk/puzzles/{puzzle_id}/play",
        "POST /desk/puzzles/{puzzle_id}/play/{aid}",
        "GET /desk/puzzles/{puzzle_id}/steps.json",
    },
}


def permission_for(route: str) -> Permission:
    """The route is a method and the pattern of a path, as they are listed above."""
    listed = (permission for permission, routes in _OPEN_TO.items() if route in routes)
    return next(listed, Permission.ADMINISTER)


def check_permission(caller: Caller, scope: Scope) -> None:
    if not caller.may(Permission.ADMINISTER):
        route, slug = _route_for(scope)
        caller.require(permission_for(route), slug)


def _route_for(scope: Scope) -> tuple[str, str | None]:
    """The one that will answer, and its slug. A listed pattern may fit another route's path too."""
    for route in iter_route_contexts(scope["app"].routes):
        match, found = route.matches(scope)
        if match is Match.FULL:
            return f"{scope['method']} {route.path}", found["path_params"].get("slug")
    return "", None
