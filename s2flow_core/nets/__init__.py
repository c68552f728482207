"""The networks, one to a file. Pictures are N×3×H×W in [-1, 1]; latents are N×18×512."""
