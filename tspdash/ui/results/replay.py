from tspdash.ui.results.view import View


def show(view: View) -> None: ...
