"""Loading and running the neural networks, on OpenVINO or onnxruntime."""
