names: [opencv, cv2]
builds:
  - pypi: opencv-python-headless
