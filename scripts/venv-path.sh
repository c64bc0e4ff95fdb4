#!/bin/sh
# Prints where the Python environment lives. Every checkout shares it.
echo "${SAREK_VENV:-${XDG_CACHE_HOME:-$HOME/.cache}/sarek/venv}"
