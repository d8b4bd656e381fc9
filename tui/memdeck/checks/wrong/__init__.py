"""`check --model`: a model finds entries that the code contradicts, and code verifies its proof."""
