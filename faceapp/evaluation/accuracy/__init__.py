"""The measurements behind `adsum evaluate`. Each action's module has a `measure` and a `show`."""
