import typer
from wbapp.cli.train import train
from wbapp.cli.evaluate import evaluate
app=typer.Typer(pretty_exceptions_enable=False)
app.command()(train); app.command()(evaluate)
def main(): app()
