"""The two MDPs that write rules: one about a target example, or a whole grammar of them."""
