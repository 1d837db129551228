"""usage: generate.py PROMPT COUNT COMMAND...

Has COMMAND continue the prompt by COUNT tokens, and checks that PyTorch would choose the same.
"""

import subprocess
import sys

import torch  # type: ignore[import]
from transformers import AutoTokenizer, GPT2LMHeadModel  # type: ignore[import]

prompt, count, *command = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")
given = tokenizer.encode(prompt) or [tokenizer.bos_token_id]
done = subprocess.run([*command, count, *map(str, given)], stdout=subprocess.PIPE)
if done.returncode != 0:
    sys.exit(done.returncode)
ours = given + list(map(int, done.stdout.split()))
print(f"\n{tokenizer.decode(ours)}\n", flush=True)

model = GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2")
(theirs,) = model.generate(torch.tensor([given]), max_new_tokens=int(count), do_sample=False)
if ours != theirs.tolist():
    sys.exit(f"PyTorch differs: {tokenizer.decode(theirs)}")
print("PyTorch chooses the same tokens.")
