def count_ink(image):
    return len([value for row in image for value in row if value > 0])
