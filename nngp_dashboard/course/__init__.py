"""What makes the pages a course: their order, derivations, references, terms and exercises."""
