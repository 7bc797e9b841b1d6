names: [sklearn]
builds:
  - pypi: scikit-learn
