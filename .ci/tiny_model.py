"""Writes SmolLM2-135M-Instruct as a GGUF file for llama.cpp, whose own converter conda-forge leaves out.

Usage: python .ci/tiny_model.py OUT.gguf
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def describe_network(writer, config):
    for add, key in (
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_rope_freq_base, "rope_theta"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_bos_token_id, "bos_token_id"),
        (writer.add_eos_token_id, "eos_token_id"),
    ):
        add(config[key])


def describe_tokenizer(writer, tokenizer, chat_template):
    tokens = [token for token, _ in sorted(tokenizer["model"]["vocab"].items(), key=lambda pair: pair[1])]
    kinds = [gguf.TokenType.NORMAL] * len(tokens)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    merges = [" ".join(pair) if isinstance(pair, list) else pair for pair in tokenizer["model"]["merges"]]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges(merges)
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat_template)


def from_bfloat16(tensor):
    """A bfloat16 is the upper half of a float32."""
    halves = np.frombuffer(tensor["data"], np.uint16)
    return np.stack([np.zeros_like(halves), halves], axis=1).view(np.float32).reshape(tensor["shape"])


def interleave_rotary_halves(weights, heads):
    order = np.arange(len(weights)).reshape(heads, 2, -1).transpose(0, 2, 1)
    return weights[order.ravel()]


def add_weights(writer, config, file):
    gguf_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in safetensors.deserialize(file.read_bytes()):
        weights = from_bfloat16(tensor)
        if "q_proj" in name or "k_proj" in name:
            heads = config["num_attention_heads" if "q_proj" in name else "num_key_value_heads"]
            weights = interleave_rotary_halves(weights, heads)
        gguf_name = gguf_names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(gguf_name, weights)
        else:
            eight_bit = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(gguf_name, gguf.quantize(weights, eight_bit), raw_dtype=eight_bit)


def main(target):
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))

    def read(name):
        return json.loads((folder / name).read_bytes())

    unfinished = target.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    describe_network(writer, read("config.json"))
    describe_tokenizer(writer, read("tokenizer.json"), read("tokenizer_config.json")["chat_template"])
    add_weights(writer, read("config.json"), folder / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(target)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
