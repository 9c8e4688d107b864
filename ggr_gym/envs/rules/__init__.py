"""The two MDPs that write rules: one about a focus example, or a whole grammar of them."""
