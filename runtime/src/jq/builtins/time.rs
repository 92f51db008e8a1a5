//! Natives for dates, always in UTC. A date is seconds since 1970, or C's broken-down time as an array.

use super::Function;
use crate::jq::operand::{Error, Operand, Outcome};
use crate::value::Val;
use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

pub fn all() -> Vec<Function> {
    vec![
        native!("mktime", 0, |input, []| Ok((from_parts(&input)?.as_second() as f64).into())),
        native!("gmtime", 0, |input, []| {
            let seconds = input.number()?;
            Ok(to_parts(TimeZone::UTC.to_datetime(from_seconds(seconds)?), seconds - seconds.floor()))
        }),
        native!("strftime", 1, |input, [format]| {
            let time =
                if matches!(input.val, Val::Arr(_)) { from_parts(&input) } else { from_seconds(input.number()?) };
            strtime::format(format.str()?, &time?.to_zoned(TimeZone::UTC)).map(Operand::from).map_err(Error::str)
        }),
        native!("strptime", 1, |input, [format]| {
            let time = parse(input.str()?, format.str()?);
            time.map(|time| to_parts(time, 0.0))
                .map_err(|reason| Error::str(format_args!("{input} does not match the format {format}: {reason}")))
        }),
    ]
}

fn from_seconds(seconds: f64) -> Outcome<Timestamp> {
    let time = Timestamp::from_second(seconds.floor() as i64).ok().filter(|_| !seconds.is_nan());
    time.ok_or_else(|| Error::typ(seconds.into(), "seconds since 1970"))
}

/// As in C, a part may pass its range: month 12 is January of the next year, and day 0 is the last of the month before.
fn from_parts(input: &Operand) -> Outcome<Timestamp> {
    let parts = input.items()?.iter().take(6).map(|part| input.part(part).number().map(|part| i64::from(part as i32)));
    let [year, month, day, hour, minute, second] = parts.collect::<Outcome<Vec<_>>>()?[..] else {
        return Err(Error::typ(input.clone(), "a broken-down time, which has at least six numbers"));
    };
    let months = Span::new().try_months(year * 12 + month).map_err(Error::str)?;
    let first = Date::ZERO.checked_add(months).and_then(|first| first.to_zoned(TimeZone::UTC)).map_err(Error::str)?;
    from_seconds((first.timestamp().as_second() + (((day - 1) * 24 + hour) * 60 + minute) * 60 + second) as f64)
}

fn to_parts(time: DateTime, fraction: f64) -> Operand {
    let parts: [f64; 8] = [
        time.year().into(),
        (time.month() - 1).into(),
        time.day().into(),
        time.hour().into(),
        time.minute().into(),
        f64::from(time.second()) + fraction,
        time.weekday().to_sunday_zero_offset().into(),
        (time.day_of_year() - 1).into(),
    ];
    parts.into_iter().map(Operand::from).collect()
}

/// Parts that the format lacks take their least value, and an offset is applied.
fn parse(text: &str, format: &str) -> Result<DateTime, jiff::Error> {
    let parsed = strtime::parse(format, text)?;
    if let Ok(time) = parsed.to_timestamp() {
        return Ok(TimeZone::UTC.to_datetime(time));
    }
    let least = |_| Date::new(parsed.year().unwrap_or(1900), parsed.month().unwrap_or(1), parsed.day().unwrap_or(1));
    Ok(parsed.to_date().or_else(least)?.to_datetime(parsed.to_time()?))
}
