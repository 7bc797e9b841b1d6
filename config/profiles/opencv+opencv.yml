names: [opencv, cv2]
