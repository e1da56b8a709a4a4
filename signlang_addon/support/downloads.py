"""The one way to the internet."""

import sys

from .errors import SignLangError


def check_online(address: str, instead: str) -> None:
    """Heed Blender's Allow Online Access. The bpy module has no user who could have set it."""
    app = getattr(sys.modules.get("bpy"), "app", None)
    if app and app.binary_path and not app.online_access:
        raise SignLangError(
            f"{address}: cannot be downloaded, since Blender is offline. Turn on Allow Online "
            f"Access in its preferences, or start it with --online-mode. {instead}"
        )


def download(address: str, most: int, instead: str) -> bytes:
    """No more than about `most` bytes. A refusal ends with `instead`, which says what else to do."""
    check_online(address, instead)
    import requests  # it is slow to load, and seldom needed

    try:
        with requests.get(address, timeout=30, stream=True) as response:
            response.raise_for_status()
            data = bytearray()
            for chunk in response.iter_content(65536):
                data += chunk
                if len(data) > most:
                    break
            return bytes(data)
    except requests.RequestException as error:
        cause = error.response.reason if error.response is not None else "there is no connection"
        raise SignLangError(f"{address}: cannot be downloaded: {cause}. {instead}") from error
