from autograder.plugin.habits import configure

configure(get_config(), __file__)  # noqa: F821
