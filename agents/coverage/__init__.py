"""Coverage: what each watch matched and in what tone, and surges in watches and stories."""
