"""The protocol, against a real llama.cpp server with a small chat model."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from bot.host.programs import tool
from bot.triage.language_model import ask, proposals_in
from bot.triage.steps import triage
from tests.support.projects import TRACE, tally_project
from tests.support.service import free_port, wait_for

pytestmark = pytest.mark.published
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(path):
    """Converts the published weights to the one format that llama.cpp reads."""
    import gguf
    import numpy
    from huggingface_hub import hf_hub_download
    from safetensors import deserialize

    names = ("config.json", "tokenizer.json", "tokenizer_config.json")
    config, tokenizer, chat = (json.loads(Path(hf_hub_download(MODEL, name)).read_text()) for name in names)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(vocabulary)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in vocabulary]
    )
    writer.add_token_merges(
        [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
    )
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    gguf_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in deserialize(Path(hf_hub_download(MODEL, "model.safetensors")).read_bytes()):
        bfloat16 = numpy.frombuffer(tensor["data"], numpy.uint16)
        weights = (bfloat16.astype(numpy.uint32) << 16).view(numpy.float32).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):  # llama.cpp interleaves the two halves of each head
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        stored = weights.astype(numpy.float16) if weights.ndim == 2 else weights
        writer.add_tensor(gguf_names.get_name(name, try_suffixes=(".weight",)), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
def llama_server(tmp_path, monkeypatch):
    write_gguf(tmp_path / "model.gguf")
    port = free_port()
    options = ["--model", tmp_path / "model.gguf", "--host", "127.0.0.1", "--port", str(port), "--api-key", "the-key"]

    def is_up():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=10).ok

    with subprocess.Popen([tool("llama-server", "llama.cpp * cpu*"), *options, "--threads", "1"]) as server:
        try:
            wait_for(is_up)
            monkeypatch.setenv("CRASHBOT_MODEL_URL", f"http://127.0.0.1:{port}/v1")
            monkeypatch.setenv("CRASHBOT_MODEL_KEY", "the-key")
            yield
        finally:
            server.kill()


def test_a_real_server_answers_in_our_format_and_its_failures_cost_no_verdict(
    llama_server, case_for, tmp_path, monkeypatch
):
    monkeypatch.setattr("bot.triage.language_model.MAX_ANSWER_TOKENS", 24)
    answer = ask("The report:\nRunning `python repro.py` with print(1) in it crashes. Give one proposal.")
    assert "".join(answer.split()).startswith('{"proposals":[{"files":['), "the server holds the model to our schema"
    assert proposals_in(answer) == [], "an answer that is cut off proposes nothing"

    monkeypatch.setenv("CRASHBOT_MODEL_KEY", "another-key")
    tally = tally_project(tmp_path / "tally", fixed=False)
    assert triage(case_for(TRACE, tally.repo.path), bisect="all").verdict == "needs-info"
