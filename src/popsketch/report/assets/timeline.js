// For each cluster, a histogram of its samples' dates, coloured by any column.

const MOST_TIMELINE_ROWS = 30;
const MOST_PERIODS = 80;
const TIMELINE_ROW = 32;
const DAYS_BEFORE_1970 = 719_163; // a date's value counts days from the year 1

// The finest periods that the dates allow, and of which there are not too many.
function periodsOf(dates) {
  const days = dates.values.map((value) => new Date((value - DAYS_BEFORE_1970) * 864e5));
  const month = (day) => 12 * day.getUTCFullYear() + day.getUTCMonth();
  const monthName = (number) => `${Math.floor(number / 12)}-${String((number % 12) + 1).padStart(2, "0")}`;
  const years = (span) => ({ noun: span > 1 ? `${span} years` : "year", of: (day) => Math.floor(month(day) / 12 / span), name: (number) => String(number * span) });
  const weeks = { noun: "week", of: (day) => Math.floor((day / 864e5 + 3) / 7), name: (number) => new Date((7 * number - 3) * 864e5).toISOString().slice(0, 10) };
  const months = { noun: "month", of: month, name: monthName };
  const quarters = { noun: "quarter", of: (day) => Math.floor(month(day) / 3), name: (number) => monthName(3 * number) };
  // A year or a month alone would pile up on its first day.
  const shortest = extent(dates.labels.slice(0, days.length).map((text) => text.match(/\d+|[a-z]+/gi).length))[0];
  const choices = [weeks, months, quarters, ...[1, 5, 50, 500].map(years)].slice([3, 1, 0][Math.min(shortest, 3) - 1]);
  const period = choices.find(({ of }) => of(days.at(-1)) - of(days[0]) < MOST_PERIODS);
  const first = period.of(days[0]);
  const ofCode = days.map((day) => period.of(day) - first);
  return { noun: period.noun, ofCode, count: ofCode.at(-1) + 1, name: (number) => period.name(first + number) };
}

function timeline() {
  const grouping = chooser("timeline-grouping", data.groupings, draw, labellingOf(data.leading));
  const dates = chooser("timeline-dates", data.metadata.filter(({ kind }) => kind === "dates"), draw);
  const colour = chooser("timeline-colour", labellings, draw, labellingOf(data.outbreakColouring));
  const bars = new Map();

  function draw() {
    const [rowsBy, colouring, periods] = [grouping.chosen, colour.chosen, periodsOf(dates.chosen)];
    const periodOf = (sample) => periods.ofCode[dates.chosen.codes[sample]];
    const groups = byLabel(rowsBy, everyone.filter((sample) => periodOf(sample) >= 0));
    const rows = largestGroups(groups, MOST_TIMELINE_ROWS).map(([code, members]) => ({ code, members, stacks: grouped(members, periodOf) }));
    const tallest = extent([1, ...rows.flatMap(({ stacks }) => [...stacks.values()].map(({ length }) => length))])[1];
    const [left, unit] = [KEY_INDENT, (TIMELINE_ROW - 4) / Math.sqrt(tallest)];
    const step = Math.min(120, (WIDTH - MARGIN - left) / periods.count);
    const shapes = [];
    bars.clear();
    rows.forEach(({ code, members, stacks }, row) => {
      const [name, base] = [rowsBy.labels[code], TOP + (row + 1) * TIMELINE_ROW];
      shapes.push(label(left - 8, base - 8, shortened(`${name} (${thousands(members.length)})`, left - 14), { "text-anchor": "end" }));
      shapes.push(box(left, base, step * periods.count, 0.7, "#b9c2cd"));
      for (const [period, stack] of stacks) {
        const parts = largestGroups(grouped(stack, (sample) => colouring.codes[sample]), Infinity);
        const bar = shape("g", { class: "bar" });
        let y = base;
        for (const [part, { length }] of parts) {
          const height = (unit * length) / Math.sqrt(stack.length);
          bar.append(box(left + period * step + 0.5, (y -= height), step - 1, height, colouring.colours[part] ?? NO_LABEL));
        }
        const commonest = parts.sort((a, b) => b[1].length - a[1].length).slice(0, 6);
        const lines = commonest.map(([part, { length }]) => `${colouring.labels[part] ?? "none"}: ${thousands(length)}`);
        bars.set(bar, { lines: [`${name}, ${periods.name(period)}: ${counted(stack.length, data.noun)}`, ...lines], href: address("cluster", name) });
        shapes.push(bar);
      }
    });
    const axis = TOP + rows.length * TIMELINE_ROW + 12;
    const every = Math.ceil((textWidth(periods.name(0)) + 18) / step);
    for (let period = 0; period < periods.count; period += every) {
      const x = left + (period + 0.5) * step;
      if (x < WIDTH - 30 || every === 1) shapes.push(box(x, axis - 12, 0.7, 4, SOFT), label(x, axis, periods.name(period), CENTRED));
    }
    const [key, bottom] = drawKey(colouring, rows.flatMap(({ members }) => members), axis + 14);
    const some = rows.length < groups.size ? `The ${rows.length} largest of ${counted(groups.size, "cluster")}. ` : "";
    const subtitle = `${some}A bar is a ${periods.noun}; its height is the square root of its count, which is ${thousands(tallest)} at most.`;
    drawFigure("timeline", `${rowsBy.title} by ${dates.chosen.title}`, subtitle, bottom, [...shapes, key]);
  }

  draw();
  follow("timeline", (x, y, target) => bars.get(target.parentNode));
}
