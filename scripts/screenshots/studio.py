"""Makes the pictures of docs/studio.md."""

from shooting import fitted_example, shoot, wait_for_fit, wait_until

with fitted_example(scale=1.5) as window:
    window.document.select(window.document.scene.contacts[0].object)
    shoot(window, "studio.png")

    rows = window.workspace.terms.rows
    rows["ground"].switch.click()
    wait_for_fit(window)
    rows["collision"].weight.setValue(7)
    wait_until(lambda: window.document.settings.weights)
    wait_for_fit(window)
    rows["interaction"].pointed.emit("interaction")
    shoot(window.workspace.transport.parentWidget(), "steering.png")
