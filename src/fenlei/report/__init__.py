"""The report: tables for people, as HTML, Markdown and LaTeX."""
