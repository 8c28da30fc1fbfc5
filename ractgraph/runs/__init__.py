"""Running a method on stored schemas: once, after every change, or against labels."""
