"""Small applications with known bugs, and how soon `explore` finds each."""
