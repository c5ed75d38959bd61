"""The parts of the manual that come from code: tables, card pages, diagrams and figures."""
