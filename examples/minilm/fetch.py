"""usage: fetch.py FILE TO. Copies a file of MiniLM from Hugging Face.

The model is all-MiniLM-L6-v2 by Sentence Transformers (Apache 2.0), as Xenova exported it.
"""

import shutil
import sys

from huggingface_hub import hf_hub_download  # type: ignore[import]

shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", sys.argv[1]), sys.argv[2])
