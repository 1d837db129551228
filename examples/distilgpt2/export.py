"""usage: export.py FILE CONTEXT. Exports one step of distilgpt2, with a cache for CONTEXT tokens.

The model is distilbert/distilgpt2, by Hugging Face (Apache 2.0).
"""

import sys

import torch  # type: ignore[import]
from transformers import GPT2LMHeadModel  # type: ignore[import]


class Step(torch.nn.Module):  # type: ignore[misc]
    """cache[layer, position] holds that token's key and then its value. Every shape is fixed."""

    def __init__(self, model: GPT2LMHeadModel) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, token: torch.Tensor, position: torch.Tensor, cache: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        body, context = self.model.transformer, cache.shape[1]
        width, heads = self.model.config.n_embd, self.model.config.n_head
        is_ahead = torch.arange(context) > position
        x = body.wte(token) + body.wpe(position)
        for layer, block in enumerate(body.h):
            query, row = block.attn.c_attn(block.ln_1(x)).split([width, 2 * width], dim=-1)
            cache = cache.index_put((torch.tensor([layer]), position), row)
            keys, values = cache[layer].view(context, 2, heads, -1).permute(1, 2, 0, 3)
            scores = query.view(heads, 1, -1) @ keys.mT * (width // heads) ** -0.5
            mixed = scores.masked_fill(is_ahead, -torch.inf).softmax(-1) @ values
            x = x + block.attn.c_proj(mixed.view(1, width))
            x = x + block.mlp(block.ln_2(x))
        return self.model.lm_head(body.ln_f(x)), cache


model = GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2")
cache = torch.zeros(model.config.n_layer, int(sys.argv[2]), 2 * model.config.n_embd)
torch.onnx.export(
    Step(model).eval(), (torch.tensor([0]), torch.tensor([0]), cache), sys.argv[1], verbose=False,
    input_names=["token", "position", "cache"], output_names=["logits", "new_cache"],
)
