"""What Streamlit runs each time that the page is drawn."""

from hmac import compare_digest

import streamlit as st

from researcher.ui.page.server import TOKEN, chats
from researcher.ui.page.view import show

st.set_page_config("web-llm")
if compare_digest(st.query_params.get("token", "").encode(), TOKEN.encode()):
    show(chats[0])
else:
    st.error("This address has no valid token. Open the one that `web-llm web` printed when it started.")
