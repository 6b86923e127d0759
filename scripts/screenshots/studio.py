"""Makes the pictures of docs/studio.md."""

from shooting import fitted_example, shoot

with fitted_example(scale=1.5) as window:
    window.document.select(window.document.scene.contacts[0].object)
    shoot(window, "studio.png")
