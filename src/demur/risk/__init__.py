"""The learned policy, the escape bound and the common-cause alarm."""
