"""The training loop, its checkpoints, the sampler and active learning."""
