"""From an edit to layers on the photo: plan, latent, synthesis, composite."""
