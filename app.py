"""The dashboard: `streamlit run app.py`."""

from tspdash.ui.shell import main

main()
