"""The protocol's newest revision, which has no handshake, as the SDK's own server speaks it."""

import socket
import threading

import pytest

from tests.mcp_tools.steps import Connected, marked, use


@pytest.mark.lengthy
def test_a_server_made_with_the_sdk(owner, session, model):
    import uvicorn  # noqa: PLC0415 - both are slow to load
    from mcp.server.mcpserver import Context, MCPServer  # noqa: PLC0415

    made = MCPServer("desk")

    @made.tool()
    def greet(name: str | None, context: Context) -> str:
        return f"{name} {context.request_context.protocol_version}"

    web = uvicorn.Server(uvicorn.Config(made.streamable_http_app(), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        (thread := threading.Thread(target=web.run, args=([listener],), daemon=True)).start()
        Connected(owner, url=url).set("greet")
        model.script(use("greet", name=None))
        session.run()
        web.should_exit = True
        thread.join()
    assert model.tool_results == [marked("None 2026-07-28")]
