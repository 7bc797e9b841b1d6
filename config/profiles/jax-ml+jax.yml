builds:
  - pypi: jax
