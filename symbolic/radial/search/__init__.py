"""What proposes evidence for the laws of a kernel. Nothing here is trusted."""
