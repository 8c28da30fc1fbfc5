"""The RACT column-to-table model: augmented columns, soft labels, the network."""
