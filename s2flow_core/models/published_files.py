"""What the outside models' makers call their files."""

GENERATOR_WHEEL = "random_face-2021.7.21.1-py3-none-any.whl"
YUNET_FILE = "face_detection_yunet_2023mar.onnx"
E4E_FILE = "e4e_ffhq_encode.pt"
