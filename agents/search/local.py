"""Embeds with a sentence-transformers model in ONNX form, on this machine's CPU."""

import logging
import os
import threading
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from django.conf import settings

from tenants.problems import Conflict

FILES = ("onnx/model.onnx", "tokenizer.json")
MOST_TOKENS = 256

logger = logging.getLogger(__name__)
_loading = threading.Lock()


def embed_locally(source: str, texts: Sequence[str]) -> list[list[float]]:
    """One text at a time, which on a CPU is no slower, and keeps each vector apart from its neighbours."""
    import numpy as np  # noqa: PLC0415

    with _loading:
        session, encode = _load(source)
    vectors = []
    for text in texts:
        tokens = encode(text)
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {each.name: np.array([given[each.name]], np.int64) for each in session.get_inputs()}
        vectors.append(session.run(None, inputs)[0][0].mean(axis=0).tolist())
    return vectors


@cache
def _load(source: str) -> tuple[Any, Any]:
    """`source` is a folder's absolute path, or a name on Hugging Face."""
    try:
        import onnxruntime  # noqa: PLC0415
        from huggingface_hub import hf_hub_download  # noqa: PLC0415
        from tokenizers import Tokenizer, Truncation  # noqa: PLC0415
    except ImportError:
        raise _unusable("needs the extra `embeddings`: install Countersign again with it") from None
    try:
        folder, kept = Path(source), settings.DATA_DIR / "embedding-models"
        model, words = (
            str(folder / name) if folder.is_absolute() else hf_hub_download(source, name, cache_dir=kept)
            for name in FILES
        )
        tokenizer = Tokenizer.from_file(words).compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = max((os.cpu_count() or 1) // 2, 1)
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # these libraries have no narrower class in common
        logger.warning("The embedding model %s could not be loaded: %s", source, error)
        raise _unusable(
            f"could not be loaded. It needs {' and '.join(FILES)}; the server's log has the cause"
        ) from None
    return session, partial(tokenizer.encode, padding=None, truncation=Truncation(MOST_TOKENS))


def _unusable(why: str) -> Conflict:
    return Conflict("embedding_model_unusable", f"The operator's COUNTERSIGN_EMBEDDING_MODEL {why}.")
