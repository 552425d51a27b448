"""Start Streamlit, for this machine alone."""

import os
import secrets
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from streamlit import net_util
from streamlit.web import bootstrap

from researcher import ResearchError, UsageError
from researcher.config import Settings

from .chat import Chat

TOKEN = secrets.token_urlsafe(24)  # other accounts on this machine can reach the port too
chats: list[Chat] = []  # the one chat belongs to the process, so a reload of the page finds it as it was


def serve(settings: Settings, port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise UsageError(f"Can't listen on port {port}: {error}. Choose another with --port.") from error
    chats.append(Chat(settings))
    threading.Thread(target=_announce, args=(port,), daemon=True).start()
    # These override any Streamlit settings of the user's.
    options = {
        "server_address": "127.0.0.1",
        "server_port": port,
        "server_baseUrlPath": "",
        "server_headless": True,
        "logger_hideWelcomeMessage": True,
        "server_allowedHosts": ["127.0.0.1", "localhost"],  # or another site could point its own name here
        "server_enableCORS": True,
        "server_corsAllowedOrigins": [],
        "server_enableXsrfProtection": True,
        "server_enableAgentApi": False,
        "server_fileWatcherType": "none",
        "browser_gatherUsageStats": False,
        "client_allowedOrigins": [f"http://127.0.0.1:{port}"],
        "client_toolbarMode": "minimal",
        "client_showErrorLinks": False,
        "global_developmentMode": False,
    }
    # When a foreign page knocks, Streamlit would ask an outside service for this machine's address.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    bootstrap.load_config_options(options)
    with chats[0].researcher:
        bootstrap.run(str(Path(__file__).with_name("script.py")), False, [], options)


def _announce(port: int) -> None:
    """Once the page is up, give its address and open it. That goes through a file, since arguments are public."""
    while True:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            break
        time.sleep(0.1)
    address = f"http://127.0.0.1:{port}/?token={TOKEN}"
    print(f"The chat page is at {address}\nCtrl+C ends it.", flush=True)
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        with suppress(ResearchError):
            webbrowser.open(chats[0].store.forward_to(address).as_uri())
