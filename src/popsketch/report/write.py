"""Everything that shows a finished run or batch: the page, the figures and the viewer files."""

from pathlib import Path

from popsketch.report.figures.drawn import draw_figures, write_figures
from popsketch.report.metadata import UserTables
from popsketch.report.networks import outbreak_networks
from popsketch.report.page import write_page
from popsketch.report.page_data import page_data, page_samples
from popsketch.report.results import Results
from popsketch.report.trees import own_tree, users_tree
from popsketch.report.viewers import write_viewers


def write_report(
    into: Path, results: Results, user_tables: UserTables, phylogeny: Path | None
) -> None:
    own = own_tree(results)
    shown = users_tree(results, phylogeny) if phylogeny else own
    networks = outbreak_networks(results)
    samples = page_samples(results, networks)
    figures = draw_figures(results, own, shown, networks, samples)
    write_viewers(into / "viewers", results, shown)
    write_figures(into / "figures", figures)
    data = page_data(results, samples, figures, networks)
    write_page(into / "report.html", results, user_tables, shown, figures, data)
