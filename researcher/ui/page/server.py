"""Start Streamlit, for this machine alone."""

import socket
from pathlib import Path

from streamlit import net_util
from streamlit.web import bootstrap

from researcher import UsageError
from researcher.config import Settings

from .chat import Chat

chats: list[Chat] = []  # the one chat belongs to the process, so a reload of the page finds it as it was


def serve(settings: Settings, port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise UsageError(f"Can't listen on port {port}: {error}. Choose another with --port.") from error
    chats.append(Chat(settings))
    # These override any Streamlit settings of the user's.
    options = {
        "server_address": "127.0.0.1",
        "server_port": port,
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
