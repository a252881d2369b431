from autograder.term.habits import configure

configure(get_config(), __file__)  # noqa: F821
