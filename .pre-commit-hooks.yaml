- id: memdeck-check
  name: memdeck check
  description: Fails if agent memory holds a secret or cannot be read.
  entry: memdeck check
  language: python
  pass_filenames: false
  always_run: true
- id: memdeck-budget
  name: memdeck budget
  description: Fails if any agent memory is left out of the prompt or over a limit.
  entry: memdeck budget --check
  language: python
  pass_filenames: false
  always_run: true
