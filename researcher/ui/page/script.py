"""What Streamlit runs each time that the page is drawn."""

from researcher.ui.page.server import chats
from researcher.ui.page.view import show

show(chats[0])
