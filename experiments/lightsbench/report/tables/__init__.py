"""Statistics as text, Markdown and LaTeX."""
