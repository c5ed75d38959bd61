"""What a trained network offers: answers, a rollout to hold, and its measured errors."""
