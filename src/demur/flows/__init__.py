"""What users do. The command line, the web pages and the workers are thin callers of these."""
