from solegate_tools.cli.common import new_app

app = new_app()


@app.command()
def demo() -> None:
    """Invent a spa, train, enrol, and walk guests and strangers over its mat. It needs no hardware."""
    from solegate_tools.demo.show import show

    show()
