import pytest

from tests.support.windowed import Windowed

FILES = {
    "notes.txt": "one\n",
    "big.txt": "".join(
        f"def handler_{n}(request, limit):\n    return answer(request, limit + {n})\n" for n in range(3000)
    ),
}


@pytest.fixture
def open_in(owner, model, make_origin):
    """Gives a session, and the model behind it. Its real window is `window`, which the admin entered unless told."""

    def make(window, steps=(), files=None, **fields):
        model.otherwise = windowed = Windowed(window, steps)
        owner.add_model(model, **{"context_window": window, **fields})
        repo = owner.connect(make_origin({**FILES, **(files or {})}))
        session = owner.open_session(repo)
        session.repo = repo
        return session, windowed

    return make
