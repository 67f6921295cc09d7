"""The bundled datasets; README.md gives their credits."""
