/**
 * By type of step, and by the path of a repeated tag ("" for the step itself), the injection keys as `KEY=path`.
 * A key that is spelt as its path stands alone. `.` is the repeated tag's own text, and `?` marks a flag.
 */
export type KeyTable = Record<string, Record<string, string>>;

/** The tags that Kettle 9.4 changes when a value is injected for each key. */
export const kettleKeys: KeyTable = {
  AddXML: {
    "": `encoding OMIT_NULL_VALUES=file/omitNullValues? OMIT_XML_HEADER=file/omitXMLheader?
      ROOT_NODE=xml_repeat_element VALUE_NAME=valueName`,
    "fields/field": `OUTPUT_ATTRIBUTE=attribute? OUTPUT_ATTRIBUTE_PARENT_NAME=attributeParentName
      OUTPUT_CURRENCY_SYMBOL=currency OUTPUT_DECIMAL_SYMBOL=decimal OUTPUT_ELEMENT_NAME=element
      OUTPUT_FIELD_NAME=name OUTPUT_FORMAT=format OUTPUT_GROUPING_SYMBOL=group
      OUTPUT_LENGTH=length OUTPUT_NULL_STRING=nullif OUTPUT_PRECISION=precision OUTPUT_TYPE=type`,
  },
  AnalyticQuery: {
    "fields/field": `OUTPUT.AGGREGATE_FIELD=aggregate OUTPUT.AGGREGATE_TYPE=type OUTPUT.SUBJECT_FIELD=subject
      OUTPUT.VALUE_FIELD=valuefield`,
    "group/field": "GROUP_FIELDS=name",
  },
  Append: {
    "": "HEAD_STEP=head_name TAIL_STEP=tail_name",
  },
  CheckSum: {
    "": `COMPATIBILITY_MODE=compatibilityMode? EVALUATION_METHOD=evaluationMethod
      FIELD_SEPARATOR_STRING=fieldSeparatorString OLD_CHECKSUM_BEHAVIOR=oldChecksumBehaviour?
      RESULT_FIELD=resultfieldName RESULT_TYPE=resultType TYPE=checksumtype`,
    "fields/field": "FIELD_NAME=name",
  },
  CombinationLookup: {
    "": `AUTO_INC=fields/return/use_autoinc? cache_size COMMIT_SIZE=commit CONNECTIONNAME=connection
      HASH_FIELD=crcfield last_update_field PRELOAD_CACHE=preloadCache? REPLACE_FIELDS=replace?
      SCHEMA_NAME=schema SEQUENCE_FROM=sequence TABLE_NAME=table
      TECHNICAL_KEY_CREATION=fields/return/creation_method TECHNICAL_KEY_FIELD=fields/return/name
      USE_HASH=crc?`,
    "fields/key": "KEY_FIELDS=name KEY_LOOKUP=lookup",
  },
  ConcatFields: {
    "": `ADD_ENDING_LINE=endedLine DISABLE_ENCLOSURE_FIX=enclosure_fix_disabled? enclosure encoding
      FAST_DATA_DUMP=file/fast_dump? footer? FORCE_ENCLOSURE=enclosure_forced? header?
      REMOVE_FIELDS=ConcatFields/removeSelectedFields? RIGHT_PAD_FIELDS=file/pad? separator
      SPLIT_EVERY=file/splitevery TARGET_FIELDNAME=ConcatFields/targetFieldName
      TARGET_LENGTH=ConcatFields/targetFieldLength`,
    "fields/field": `CONCAT_CURRENCY=currency CONCAT_DECIMAL=decimal CONCAT_FIELDNAME=name CONCAT_FORMAT=format
      CONCAT_GROUP=group CONCAT_LENGTH=length CONCAT_NULL=nullif CONCAT_PRECISION=precision
      CONCAT_TRIM=trim_type CONCAT_TYPE=type`,
  },
  CsvInput: {
    "": `add_filename_result? BUFFERSIZE=buffer_size DELIMITER=separator enclosure encoding filename filename_field
      format HEADER_PRESENT=header? include_filename? lazy_conversion? newline_possible? parallel?
      ROW_NUM_FIELD=rownum_field`,
    "fields/field": `FIELD_CURRENCY=currency FIELD_DECIMAL=decimal FIELD_FORMAT=format FIELD_GROUP=group
      FIELD_LENGTH=length FIELD_NAME=name FIELD_PRECISION=precision FIELD_TRIM_TYPE=trim_type
      FIELD_TYPE=type`,
  },
  DataGrid: {
    "data/line/item": "DATA_VALUE=.",
    "fields/field": "currency decimal EMPTY_STRING=set_empty_string? format group length name precision type",
  },
  Delete: {
    "": "COMMIT_SIZE=commit CONNECTIONNAME=connection TARGET_SCHEMA=lookup/schema TARGET_TABLE=lookup/table",
    "lookup/key": "COMPARATOR=condition STREAM_FIELDNAME_1=name STREAM_FIELDNAME_2=name2 TABLE_NAME_FIELD=field",
  },
  Denormaliser: {
    "fields/field": `key_value NAME=field_name TARGET_AGGREGATION=target_aggregation_type
      TARGET_CURRENCY=target_currency_symbol TARGET_DECIMAL=target_decimal_symbol target_format
      TARGET_GROUP=target_grouping_symbol target_length target_name target_precision target_type`,
  },
  DimensionLookup: {
    "": `ALTERNATIVE_START_COLUMN=start_date_field_name ALTERNATIVE_START_OPTION=start_date_alternative cache_size
      COMMIT_SIZE=commit CONNECTION_NAME=connection DATE_RANGE_END_FIELD=fields/date/to
      DATE_RANGE_START_FIELD=fields/date/from max_year min_year preload_cache?
      STREAM_DATE_FIELD=fields/date/name TARGET_SCHEMA=schema TARGET_TABLE=table
      TECHNICAL_KEY_CREATION=fields/return/creation_method TECHNICAL_KEY_FIELD=fields/return/name
      TECHNICAL_KEY_NEW_NAME=fields/return/rename TECHNICAL_KEY_SEQUENCE=sequence UPDATE_DIMENSION=update?
      USE_ALTERNATIVE_START_DATE=use_start_date_alternative? VERSION_FIELD=fields/return/version`,
    "fields/field": "DATABASE_FIELDNAME=lookup STREAM_FIELDNAME=name TYPE_OF_RETURN_FIELD=update UPDATE_TYPE=update",
    "fields/key": "KEY_DATABASE_FIELDNAME=lookup KEY_STREAM_FIELDNAME=name",
  },
  ExcelInput: {
    "": "spreadsheet_type",
    "fields/field": "currency decimal format group length name precision repeat? trim_type type",
    "file/exclude_filemask": "EXCLUDE_FILEMASK=.",
    "file/file_required": "FILE_REQUIRED=.",
    "file/filemask": "FILEMASK=.",
    "file/include_subfolders": "INCLUDE_SUBFOLDERS=.",
    "file/name": "FILENAME=.",
    "sheets/sheet": "SHEET_NAME=name SHEET_START_COL=startcol SHEET_START_ROW=startrow",
  },
  ExcelOutput: {
    "": `append? AUTOSIZE_COLUMNS=file/autosizecolums? CREATE_PARENT_FOLDER=file/create_parent_folder?
      DATE_FORMAT=file/date_time_format DATE_FORMAT_SPECIFIED=file/SpecifyFormat?
      DATE_IN_FILENAME=file/add_date? DONT_OPEN_NEW_FILE=file/do_not_open_newfile_init? encoding
      EXTENSION=file/extention FILENAME=file/name FILENAME_TO_RESULT=add_to_result_filenames?
      FOOTER_ENABLED=footer? HEADER_ALIGNMENT=custom/header_alignment
      HEADER_BACKGROUND_COLOR=custom/header_background_color HEADER_ENABLED=header?
      HEADER_FONT_BOLD=custom/header_font_bold? HEADER_FONT_COLOR=custom/header_font_color
      HEADER_FONT_ITALIC=custom/header_font_italic? HEADER_FONT_SIZE=custom/header_font_size
      HEADER_IMAGE=custom/header_image HEADER_ROW_HEIGHT=custom/header_row_height
      NULL_AS_BLANK=file/nullisblank? PASSWORD=file/password PROTECT=file/protect_sheet?
      ROW_BACKGROUND_COLOR=custom/row_background_color ROW_FONT_COLOR=custom/row_font_color
      ROW_FONT_SIZE=custom/row_font_size SHEET_NAME=file/sheetname SPLIT_EVERY=file/splitevery
      STEP_NR_IN_FILENAME=file/split? TEMPDIR=file/tempdirectory TEMPLATE=template/enabled?
      TEMPLATE_APPEND=template/append? TEMPLATE_FILENAME=template/filename TIME_IN_FILENAME=file/add_time?
      USE_TEMPFILES=file/usetempfiles?`,
    "fields/field": "format name type",
  },
  ExecSQL: {
    "": `BIND_PARAMETERS=set_params? CONNECTIONNAME=connection DELETE_STATS_FIELD=delete_field
      EXECUTE_AS_SINGLE_STATEMENT=single_statement? EXECUTE_FOR_EACH_ROW=execute_each_row?
      INSERT_STATS_FIELD=insert_field QUOTE_STRINGS=quoteString? READ_STATS_FIELD=read_field
      replace_variables? sql UPDATE_STATS_FIELD=update_field`,
    "arguments/argument": "PARAMETER_NAME=name",
  },
  ExecSQLRow: {
    "": `COMMIT_SIZE=commit CONNECTION_NAME=connection DELETE_STATS=delete_field INSERT_STATS=insert_field
      READ_SQL_FROM_FILE=sqlFromfile? READ_STATS=read_field SEND_SINGLE_STATEMENT=sendOneStatement?
      SQL_FIELD_NAME=sql_field UPDATE_STATS=update_field`,
  },
  FieldSplitter: {
    "": "delimiter enclosure FIELD_TO_SPLIT=splitfield",
    "fields/field": `currency DATA_TYPE=type decimal DEFAULT=ifnull format GROUPING=group id length name
      NULL_IF=nullif precision REMOVE_ID=idrem? TRIM_TYPE=trimtype`,
  },
  FilterRows: {
    "": "CONDITION=compare SEND_FALSE_STEP=send_false_to SEND_TRUE_STEP=send_true_to",
  },
  FixedInput: {
    "": `ADD_TO_RESULT=add_to_result_filenames? buffer_size filename FILE_TYPE_CODE=file_type HEADER_PRESENT=header?
      LAZY_CONVERSION_ACTIVE=lazy_conversion? LINE_FEED_PRESENT=line_feed? line_width
      RUNNING_IN_PARALLEL=parallel?`,
    "fields/field": "currency decimal format group length name precision trim_type type width",
  },
  GetTableNames: {
    "": `addSchemaInOutput? CONNECTIONNAME=connection dynamicSchema? includeCatalog? includeProcedure? includeSchema?
      includeSynonym? includeTable? includeView? issystemobjectfieldname objecttypefieldname schemaname
      schemaNameField sqlcreationfieldname tablenamefieldname`,
  },
  GetVariable: {
    "fields/field": `currency decimal FIELDFORMAT=format FIELDLENGTH=length FIELDNAME=name FIELDPRECISION=precision
      FIELDTYPE=type group TRIMTYPE=trim_type variable`,
  },
  getXMLData: {
    "": `ADD_RESULT_FILE=addresultfile? encoding FILE_EXTENSION_FIELDNAME=extensionFieldName
      FILE_HIDDEN_FIELDNAME=hiddenFieldName FILE_MODIFICATION_FIELDNAME=lastModificationTimeFieldName
      FILE_PATH_FIELDNAME=include_field FILE_ROOT_URI_FIELDNAME=rootUriNameFieldName
      FILE_SIZE_FIELDNAME=sizeFieldName FILE_URI_NAME_FIELDNAME=uriNameFieldName
      IGNORE_COMMENTS=ignorecomments? IGNORE_EMPTY_FILES=IsIgnoreEmptyFile?
      IGNORE_MISSING_FILES=doNotFailIfNoFile? INCLUDE_ROWNUMBER=rownum? IN_FIELD=IsInFields?
      IN_FILE=IsAFile? LOOP_XPATH=loopxpath NAMESPACE_AWARE=namespaceaware? PRUNE_PATH=prunePath
      READ_URL=readurl? ROWLIMIT=limit ROWNUMBER_FIELD=rownum_field SHORT_FILE_FIELDNAME=shortFileFieldName
      USE_TOKENS=usetoken? VALIDATE=validating? XML_FIELD=XmlField`,
    "fields/field": `INPUTFIELD_CURRENCY=currency INPUTFIELD_DECIMAL=decimal INPUTFIELD_ELEMENT_TYPE=element_type
      INPUTFIELD_FORMAT=format INPUTFIELD_GROUPING=group INPUTFIELD_LENGTH=length
      INPUTFIELD_NAME=name INPUTFIELD_PRECISION=precision INPUTFIELD_REPEAT=repeat?
      INPUTFIELD_RESULT_TYPE=result_type INPUTFIELD_TRIM_TYPE=trim_type INPUTFIELD_TYPE=type
      INPUTFIELD_XPATH=xpath`,
    "file/exclude_filemask": "FILE_EXCLUDE_MASK=.",
    "file/file_required": "FILE_REQUIRED=.",
    "file/filemask": "FILE_INCLUDE_MASK=.",
    "file/include_subfolders": "FILE_INCLUDE_SUBFOLDERS=.",
    "file/name": "FILE_PATH=.",
  },
  GroupBy: {
    "": `ALLWAYS_PASS_A_ROW=give_back_row? GROUP_LINE_NUMBER_ENABLED=add_linenr?
      GROUP_LINE_NUMBER_FIELDNAME=linenr_fieldname PASS_ALL_ROWS=all_rows? TEMP_DIRECTORY=directory
      TEMP_FILE_PREFIX=prefix`,
    "fields/field": "AGG_FIELDNAME=aggregate AGG_SUBJECT=subject AGG_TYPE=type AGG_VALUE=valuefield",
    "group/field": "GROUP_FIELDNAME=name",
  },
  IfNull: {
    "": `REPLACE_ALL_BY_VALUE=replaceAllByValue REPLACE_ALL_MASK=replaceAllMask SELECT_FIELDS=selectFields?
      SELECT_VALUES_TYPE=selectValuesType? SET_EMPTY_STRING_ALL=setEmptyStringAll?`,
    "fields/field": "FIELD_NAME=name REPLACE_MASK=mask REPLACE_VALUE=value set_empty_string?",
    "valuetypes/valuetype": "set_type_empty_string? TYPE_NAME=name TYPE_REPLACE_MASK=mask TYPE_REPLACE_VALUE=value",
  },
  InsertUpdate: {
    "": `COMMIT_SIZE=commit CONNECTIONNAME=connection DO_NOT=update_bypassed? SCHEMA_NAME=lookup/schema
      TABLE_NAME=lookup/table`,
    "lookup/key": "KEY_CONDITION=condition KEY_LOOKUP=field KEY_STREAM=name KEY_STREAM2=name2",
    "lookup/value": "UPDATE_FLAG=update? UPDATE_LOOKUP=name UPDATE_STREAM=rename",
  },
  Janino: {
    formula: `JAVA_EXPRESSION=formula_string LENGTH=value_length NEW_FIELDNAME=field_name PRECISION=value_precision
      REPLACE_VALUE=replace_field value_type`,
  },
  JoinRows: {
    "": "CONDITION=compare MAIN_STEP=main MAX_CACHE_SIZE=cache_size TEMP_DIR=directory TEMP_FILE_PREFIX=prefix",
  },
  JsonInput: {
    "": `ADD_RESULT_FILE=addresultfile? DO_NOT_FAIL_IF_NO_FILE=doNotFailIfNoFile?
      FILE_EXTENSION_FIELDNAME=extensionFieldName FILE_HIDDEN_FIELDNAME=hiddenFieldName
      FILE_LAST_MODIFICATION_FIELDNAME=lastModificationTimeFieldName FILE_NAME_FIELDNAME=include_field
      FILE_NAME_OUTPUT=include? FILE_PATH_FIELDNAME=pathFieldName
      FILE_ROOT_URI_FIELDNAME=rootUriNameFieldName FILE_SHORT_FILE_FIELDNAME=shortFileFieldName
      FILE_SIZE_FIELDNAME=sizeFieldName FILE_URI_FIELDNAME=uriNameFieldName
      IGNORE_EMPTY_FILE=IsIgnoreEmptyFile? IGNORE_MISSING_PATH=ignoreMissingPath?
      READ_SOURCE_AS_URL=readurl? REMOVE_SOURCE_FIELDS=removeSourceField? ROW_LIMIT=limit
      ROW_NUMBER_FIELDNAME=rownum_field ROW_NUMBER_OUTPUT=rownum? SOURCE_FIELD_IS_FILENAME=IsAFile?
      SOURCE_FIELD_NAME=valueField SOURCE_IN_FIELD=IsInFields?`,
    "fields/field": `FIELD_CURRENCY=currency FIELD_DECIMAL=decimal FIELD_FORMAT=format FIELD_GROUP=group
      FIELD_LENGTH=length FIELD_NAME=name FIELD_PATH=path FIELD_PRECISION=precision
      FIELD_REPEAT=repeat? FIELD_TRIM_TYPE=trim_type FIELD_TYPE=type`,
    "file/exclude_filemask": "EXCLUDE_FILEMASK=.",
    "file/file_required": "FILE_REQUIRED=.",
    "file/filemask": "FILEMASK=.",
    "file/include_subfolders": "INCLUDE_SUBFOLDERS=.",
    "file/name": "FILENAME=.",
  },
  JsonOutput: {
    "": `ADD_TO_RESULT=addtoresult? APPEND=file/append? compatibility_mode?
      CREATE_PARENT_FOLDER=file/create_parent_folder? DONT_CREATE_AT_START=file/DoNotOpenNewFileInit?
      encoding EXTENSION=file/extention FILE_NAME=file/name INC_DATE_IN_FILENAME=file/add_date?
      INC_TIME_IN_FILENAME=file/add_time? JSON_BLOC_NAME=jsonBloc NR_ROWS_IN_BLOC=nrRowsInBloc
      OPERATION=operation_type OUTPUT_VALUE=outputValue PASS_TO_SERVLET=file/servlet_output?`,
    "fields/field": "JSON_ELEMENTNAME=element JSON_FIELDNAME=name",
  },
  MemoryGroupBy: {
    "": "ALWAYSGIVINGBACKONEROW=give_back_row?",
    "fields/field": "AGGREGATEFIELD=aggregate AGGREGATETYPE=type SUBJECTFIELD=subject valuefield",
    "group/field": "GROUPFIELD=name",
  },
  MergeJoin: {
    "": "join_type",
    "keys_1/key": "KEY_FIELD1=.",
    "keys_2/key": "KEY_FIELD2=.",
  },
  MergeRows: {
    "": "flag_field",
    "keys/key": "KEY_FIELDS=.",
    "values/value": "VALUE_FIELDS=.",
  },
  MultiwayMergeJoin: {
    "": "join_type",
    "keys/key": "KEY_FIELDS=.",
  },
  Normaliser: {
    "fields/field": "name NORMALISED=norm value",
  },
  NullIf: {
    "fields/field": "FIELDNAME=name FIELDVALUE=value",
  },
  OldTextFileInput: {
    "": `ACCEPT_FILE_FIELD=accept_field ACCEPT_FILE_NAMES=accept_filenames? ACCEPT_FILE_STEP=accept_stepname
      ADD_FILES_TO_RESULT=add_to_result_filenames? BREAK_IN_ENCLOSURE=enclosure_breaks?
      COMPRESSION_TYPE=file/compression date_format_lenient? date_format_locale enclosure encoding
      error_count_field error_fields_field ERROR_FILES_EXTENTION=error_line_files_extension
      ERROR_FILES_TARGET_DIR=error_line_files_destination_directory ERROR_LINES_SKIPPED=error_line_skipped?
      error_text_field ESCAPE_CHAR=escapechar FILENAME_FIELD=include_field file_error_field
      file_error_message_field FILE_EXTENSION_FIELDNAME=extensionFieldName FILE_FORMAT=format
      FILE_HIDDEN_FIELDNAME=hiddenFieldName FILE_LAST_MODIFICATION_FIELDNAME=lastModificationTimeFieldName
      FILE_PATH_FIELDNAME=pathFieldName FILE_SHORT_FILE_FIELDNAME=shortFileFieldName
      FILE_SIZE_FIELDNAME=sizeFieldName FILE_TYPE=file/type FILE_URI_FIELDNAME=uriNameFieldName
      HAS_FOOTER=footer? HAS_PAGED_LAYOUT=layout_paged? HAS_WRAPPED_LINES=line_wrapped?
      HEADER_PRESENT=header? IGNORE_ERRORS=error_ignored? INCLUDE_FILENAME=include?
      INCLUDE_ROW_NUMBER=rownum? LINE_NR_FILES_EXTENTION=line_number_files_extension
      LINE_NR_FILES_TARGET_DIR=line_number_files_destination_directory NO_EMPTY_LINES=noempty?
      NR_DOC_HEADER_LINES=nr_lines_doc_header NR_FOOTER_LINES=nr_footerlines NR_HEADER_LINES=nr_headerlines
      nr_lines_per_page nr_wraps PASS_THROUGH_FIELDS=passing_through_fields? ROW_LIMIT=limit
      ROW_NUMBER_BY_FILE=rownumByFile? ROW_NUMBER_FIELD=rownum_field separator skip_bad_files?
      WARNING_FILES_EXTENTION=bad_line_files_extension
      WARNING_FILES_TARGET_DIR=bad_line_files_destination_directory`,
    "fields/field": `FIELD_CURRENCY=currency FIELD_DECIMAL=decimal FIELD_FORMAT=format FIELD_GROUP=group
      FIELD_IF_NULL=ifnull FIELD_LENGTH=length FIELD_NAME=name FIELD_NULL_STRING=nullif
      FIELD_POSITION=position FIELD_PRECISION=precision FIELD_REPEAT=repeat?
      FIELD_TRIM_TYPE=trim_type FIELD_TYPE=type`,
    "file/exclude_filemask": "EXCLUDE_FILEMASK=.",
    "file/file_required": "FILE_REQUIRED=.",
    "file/filemask": "FILEMASK=.",
    "file/include_subfolders": "INCLUDE_SUBFOLDERS=.",
    "file/name": "FILENAME=.",
  },
  ReplaceString: {
    "fields/field": `case_sensitive? EMPTY_STRING=set_empty_string? FIELD_IN_STREAM=in_stream_name
      FIELD_OUT_STREAM=out_stream_name is_unicode? REPLACE_BY=replace_by_string replace_string
      REPLACE_WHOLE_WORD=whole_word? REPLACE_WITH_FIELD=replace_field_by_string use_regex?`,
  },
  ScriptValueMod: {
    "": "COMPATIBILITY_MODE=compatible? OPTIMIZATION_LEVEL=optimizationLevel",
    "fields/field": `FIELD_LENGTH=length FIELD_NAME=name FIELD_PRECISION=precision FIELD_RENAME_TO=rename
      FIELD_REPLACE=replace? FIELD_TYPE=type`,
    "jsScripts/jsScript": "SCRIPT=jsScript_script SCRIPT_NAME=jsScript_name",
  },
  SelectValues: {
    "": "SELECT_UNSPECIFIED=fields/select_unspecified?",
    "fields/field": "FIELD_LENGTH=length FIELD_NAME=name FIELD_PRECISION=precision FIELD_RENAME=rename",
    "fields/meta": `META_CONVERSION_MASK=conversion_mask META_CURRENCY=currency_symbol
      META_DATE_FORMAT_LENIENT=date_format_lenient? META_DATE_FORMAT_LOCALE=date_format_locale
      META_DATE_FORMAT_TIMEZONE=date_format_timezone META_DECIMAL=decimal_symbol
      META_ENCODING=encoding META_GROUPING=grouping_symbol META_LENGTH=length
      META_LENIENT_STRING_TO_NUMBER=lenient_string_to_number? META_NAME=name
      META_PRECISION=precision META_RENAME=rename META_STORAGE_TYPE=storage_type META_TYPE=type`,
    "fields/remove": "REMOVE_NAME=name",
  },
  SetValueConstant: {
    "": "USE_VARIABLE=usevar?",
    "fields/field": "EMPTY_STRING=set_empty_string? FIELD_NAME=name REPLACE_MASK=mask REPLACE_VALUE=value",
  },
  SetValueField: {
    "fields/field": "FIELD_NAME=name REPLACE_BY_FIELD_VALUE=replaceby",
  },
  SortedMerge: {
    "fields/field": "ascending? FIELD_NAME=name",
  },
  SortRows: {
    "": `COMPRESS_TEMP_FILES=compress? FREE_MEMORY_TRESHOLD=free_memory ONLY_PASS_UNIQUE_ROWS=unique_rows?
      SORT_DIRECTORY=directory SORT_FILE_PREFIX=prefix SORT_SIZE_ROWS=sort_size`,
    "fields/field": `collator_enabled? collator_strength IGNORE_CASE=case_sensitive? name presorted?
      SORT_ASCENDING=ascending?`,
  },
  SplitFieldToRows3: {
    "": `delimiter delimiter_is_regex? FIELD_TO_SPLIT=splitfield INCLUDE_ROWNUM=rownum? NEW_FIELD_NAME=newfield
      RESET_ROWNUM=resetrownumber? ROWNUM_FIELD_NAME=rownum_field`,
  },
  StreamLookup: {
    "": "integer_pair? preserve_memory? sorted_list?",
    "lookup/key": "KEY_LOOKUP=field KEY_STREAM=name",
    "lookup/value": `RETRIEVE_DEFAULT_TYPE=type RETRIEVE_VALUE=name RETRIEVE_VALUE_DEFAULT=default
      RETRIEVE_VALUE_NAME=rename`,
  },
  StringCut: {
    "fields/field": "cut_from cut_to FIELD_IN_STREAM=in_stream_name FIELD_OUT_STREAM=out_stream_name",
  },
  StringOperations: {
    "fields/field": `digits ESCAPE=mask_xml FIELD_IN_STREAM=in_stream_name FIELD_OUT_STREAM=out_stream_name init_cap
      lower_upper PADDING_CHAR=pad_char PADDING_LENGTH=pad_len padding_type
      remove_special_characters trim_type`,
  },
  SwitchCase: {
    "": `CONTAINS=use_contains? DEFAULT_TARGET_STEP_NAME=default_target_step FIELD_NAME=fieldname
      VALUE_DECIMAL=case_value_decimal VALUE_FORMAT=case_value_format VALUE_GROUP=case_value_group
      VALUE_TYPE=case_value_type`,
    "cases/case": "SWITCH_CASE_TARGET.CASE_TARGET_STEP_NAME=target_step SWITCH_CASE_TARGET.CASE_VALUE=value",
  },
  SynchronizeAfterMerge: {
    "": `COMMIT_SIZE=commit CONNECTION_NAME=connection operation_order_field order_delete order_insert order_update
      perform_lookup? SHEMA_NAME=lookup/schema TABLE_NAME=lookup/table TABLE_NAME_FIELD=tablename_field
      TABLE_NAME_IN_FIELD=tablename_in_field? USE_BATCH_UPDATE=use_batch?`,
    "lookup/key": "COMPARATOR=condition STREAM_FIELD1=name STREAM_FIELD2=name2 TABLE_FIELD=field",
    "lookup/value": "STREAM_FIELD=rename update? UPDATE_TABLE_FIELD=name",
  },
  SystemInfo: {
    "fields/field": "FIELD_NAME=name FIELD_TYPE=type",
  },
  TableInput: {
    "": `CACHED_ROW_META=cached_row_meta_active? CONNECTIONNAME=connection EXECUTE_FOR_EACH_ROW=execute_each_row?
      LAZY_CONVERSION=lazy_conversion_active? limit REPLACE_VARIABLES=variables_active? sql`,
  },
  TableOutput: {
    "": `AUTO_GENERATED_KEY_FIELD=return_field COMMIT_SIZE=commit CONNECTIONNAME=connection
      IGNORE_INSERT_ERRORS=ignore_errors? partitioning_field PARTITION_OVER_TABLES=partitioning_enabled?
      RETURN_AUTO_GENERATED_KEY=return_keys? SPECIFY_DATABASE_FIELDS=specify_fields?
      TABLE_NAME_DEFINED_IN_FIELD=tablename_in_field? TABLE_NAME_FIELD=tablename_field TARGET_SCHEMA=schema
      TARGET_TABLE=table TRUNCATE_TABLE=truncate? USE_BATCH_UPDATE=use_batch?`,
    "fields/field": "DATABASE_FIELD_NAME=column_name DATABASE_STREAM_NAME=stream_name",
  },
  TextFileInput: {
    "": `ACCEPT_FILE_FIELD=accept_field ACCEPT_FILE_NAMES=accept_filenames? ACCEPT_FILE_STEP=accept_stepname
      ADD_FILES_TO_RESULT=add_to_result_filenames? BREAK_IN_ENCLOSURE=enclosure_breaks?
      COMPRESSION_TYPE=file/compression date_format_lenient? date_format_locale enclosure encoding
      error_count_field error_fields_field ERROR_FILES_EXTENTION=error_line_files_extension
      ERROR_FILES_TARGET_DIR=error_line_files_destination_directory ERROR_LINES_SKIPPED=error_line_skipped?
      error_text_field ESCAPE_CHAR=escapechar FILENAME_FIELD=include_field file_error_field
      file_error_message_field FILE_EXTENSION_FIELDNAME=extensionFieldName FILE_FORMAT=format
      FILE_HIDDEN_FIELDNAME=hiddenFieldName FILE_LAST_MODIFICATION_FIELDNAME=lastModificationTimeFieldName
      FILE_PATH_FIELDNAME=pathFieldName FILE_ROOT_URI_FIELDNAME=rootUriNameFieldName
      FILE_SHORT_FILE_FIELDNAME=shortFileFieldName FILE_SIZE_FIELDNAME=sizeFieldName FILE_TYPE=file/type
      FILE_URI_FIELDNAME=uriNameFieldName HAS_FOOTER=footer? HAS_PAGED_LAYOUT=layout_paged?
      HAS_WRAPPED_LINES=line_wrapped? HEADER_PRESENT=header? IGNORE_ERRORS=error_ignored?
      INCLUDE_FILENAME=include? INCLUDE_ROW_NUMBER=rownum? length
      LINE_NR_FILES_EXTENTION=line_number_files_extension
      LINE_NR_FILES_TARGET_DIR=line_number_files_destination_directory NO_EMPTY_LINES=noempty?
      NR_DOC_HEADER_LINES=nr_lines_doc_header NR_FOOTER_LINES=nr_footerlines NR_HEADER_LINES=nr_headerlines
      nr_lines_per_page nr_wraps PASS_THROUGH_FIELDS=passing_through_fields? ROW_LIMIT=limit
      ROW_NUMBER_BY_FILE=rownumByFile? ROW_NUMBER_FIELD=rownum_field separator skip_bad_files?
      WARNING_FILES_EXTENTION=bad_line_files_extension
      WARNING_FILES_TARGET_DIR=bad_line_files_destination_directory`,
    "fields/field": `FIELD_CURRENCY=currency FIELD_DECIMAL=decimal FIELD_FORMAT=format FIELD_GROUP=group
      FIELD_IF_NULL=ifnull FIELD_LENGTH=length FIELD_NAME=name FIELD_NULL_STRING=nullif
      FIELD_POSITION=position FIELD_PRECISION=precision FIELD_REPEAT=repeat?
      FIELD_TRIM_TYPE=trim_type FIELD_TYPE=type`,
    "file/exclude_filemask": "EXCLUDE_FILEMASK=.",
    "file/file_required": "FILE_REQUIRED=.",
    "file/filemask": "FILEMASK=.",
    "file/include_subfolders": "INCLUDE_SUBFOLDERS=.",
    "file/name": "FILENAME=.",
    "filters/filter": `FILTER_LAST_LINE=filter_is_last_line? filter_position FILTER_POSITIVE=filter_is_positive?
      filter_string`,
  },
  TextFileOutput: {
    "": `ADD_ENDING_LINE=endedLine ADD_TO_RESULT=file/add_to_result_filenames? APPEND=file/append? compression
      create_parent_folder? DATE_FORMAT=file/date_time_format DISABLE_ENCLOSURE_FIX=enclosure_fix_disabled?
      DO_NOT_CREATE_FILE_AT_STARTUP=file/do_not_open_new_file_init? enclosure encoding
      EXTENSION=file/extention FAST_DATA_DUMP=file/fast_dump? FILENAME=file/name
      FILENAME_FIELD=fileNameField FILENAME_IN_FIELD=fileNameInField? footer?
      FORCE_ENCLOSURE=enclosure_forced? format header? INC_DATE_IN_FILENAME=file/add_date?
      INC_PARTNR_IN_FILENAME=file/haspartno? INC_STEPNR_IN_FILENAME=file/split?
      INC_TIME_IN_FILENAME=file/add_time? PASS_TO_SERVLET=file/servlet_output? RIGHT_PAD_FIELDS=file/pad?
      RUN_AS_COMMAND=file/is_command? separator SPECIFY_DATE_FORMAT=file/SpecifyFormat?
      SPLIT_EVERY=file/splitevery`,
    "fields/field": `OUTPUT_CURRENCY=currency OUTPUT_DECIMAL=decimal OUTPUT_FIELDNAME=name OUTPUT_FORMAT=format
      OUTPUT_GROUP=group OUTPUT_LENGTH=length OUTPUT_NULL=nullif OUTPUT_PRECISION=precision
      OUTPUT_TRIM=trim_type OUTPUT_TYPE=type`,
  },
  TypeExitExcelWriterStep: {
    "": `ADD_FILENAMES_TO_RESULT=add_to_result_filenames? AUTO_SIZE_COLUMNS=file/autosizecolums?
      BEGIN_BY_WRITING_EMPTY_LINES=appendEmpty DATE_TIME_FORMAT=file/date_time_format
      EXTENSION=file/extention FILENAME=file/name FORCE_FORMULA_RECALC=forceFormulaRecalculation?
      HIDE_TEMPLATE_SHEET=template/hidden? IF_OUTPUT_FILE_EXISTS=file/if_file_exists
      IF_SHEET_EXISTS_IN_OUTPUT=file/if_sheet_exists INCLUDE_DATE_IN_FILENAME=file/add_date?
      INCLUDE_STEPNR_IN_FILENAME=file/split? INCLUDE_TIME_IN_FILENAME=file/add_time?
      LEAVE_STYLES_UNCHANGED=leaveExistingStylesUnchanged? MAKE_SHEET_ACTIVE=makeSheetActive?
      OFFSET_BY_ROWS=appendOffset OMIT_HEADER=appendOmitHeader? PASSWORD=file/password
      PROTECTED_BY_USER=file/protected_by PROTECT_SHEET=file/protect_sheet? SHEET_NAME=file/sheetname
      SPECIFY_DATE_TIME_FORMAT=file/SpecifyFormat? SPLIT_EVERY_DATA_ROWS=file/splitevery
      START_WRITING_AT_CELL=startingCell START_WRITING_AT_SHEET_END=appendLines?
      STREAM_XSLX_DATA=file/stream_data? TEMPLATE_FILE=template/filename TEMPLATE_SHEET=template/sheetname
      USE_TEMPLATE_FOR_NEW_FILES=template/enabled? USE_TEMPLATE_FOR_NEW_SHEETS=template/sheet_enabled?
      WAIT_FOR_FIRST_ROW=file/do_not_open_newfile_init? WHEN_WRITING_ROWS=rowWritingMethod
      WRITE_FOOTER=footer? WRITE_HEADER=header?`,
    "fields/field": `CELL_COMMENT=commentField CELL_COMMENT_AUTHOR=commentAuthorField CONTAINS_FORMULA=formula?
      format HEADERFOOTER_STYLE_FROM_CELL=titleStyleCell HYPERLINK=hyperlinkField name
      STYLE_FROM_CELL=styleCell title type`,
  },
  Update: {
    "": `BATCH_UPDATE=use_batch? COMMIT_SIZE=commit CONNECTIONNAME=connection FLAG_FIELD=ignore_flag_field
      IGNORE_LOOKUP_FAILURE=error_ignored? SCHEMA_NAME=lookup/schema skip_lookup? TABLE_NAME=lookup/table`,
    "lookup/key": "KEY_CONDITION=condition KEY_LOOKUP=field KEY_STREAM=name KEY_STREAM2=name2",
    "lookup/value": "UPDATE_LOOKUP=name UPDATE_STREAM=rename",
  },
  Validator: {
    "": "CONCATENATE_ERRORS=concat_errors? CONCATENATION_SEPARATOR=concat_separator validate_all?",
    validator_field: `conversion_mask data_type data_type_verified? decimal_symbol end_string
      end_string_not_allowed error_code ERROR_CODE_DESCRIPTION=error_description
      FIELD_NAME=name grouping_symbol max_length max_value min_length min_value
      NAME=validation_name null_allowed? only_null_allowed? only_numeric_allowed?
      REGULAR_EXPRESSION_EXPECTED=regular_expression regular_expression_not_allowed
      sourcing_field SOURCING_STEP_NAME=sourcing_step SOURCING_VALUES=is_sourcing_values?
      start_string start_string_not_allowed`,
  },
  ValueMapper: {
    "": "FIELDNAME=field_to_use non_match_default TARGET_FIELDNAME=target_field",
    "fields/field": "SOURCE=source_value TARGET=target_value",
  },
  XMLOutput: {
    "": `ADD_TO_RESULT=file/add_to_result_filenames? DATE_FORMAT=file/date_time_format
      DO_NOT_CREATE_FILE_AT_STARTUP=file/do_not_open_newfile_init? encoding EXTENSION=file/extention
      FILENAME=file/name INC_DATE_IN_FILENAME=file/add_date? INC_STEPNR_IN_FILENAME=file/split?
      INC_TIME_IN_FILENAME=file/add_time? MAIN_ELEMENT=xml_main_element NAMESPACE=name_space
      OMIT_NULL_VALUES=file/omit_null_values? PASS_TO_SERVLET=file/servlet_output?
      REPEAT_ELEMENT=xml_repeat_element SPEFICY_FORMAT=file/SpecifyFormat? SPLIT_EVERY=file/splitevery
      ZIPPED=file/zipped?`,
    "fields/field": `OUTPUT_CONTENT_TYPE=content_type OUTPUT_CURRENCY=currency OUTPUT_DECIMAL=decimal
      OUTPUT_ELEMENTNAME=element OUTPUT_FIELDNAME=name OUTPUT_FORMAT=format OUTPUT_GROUP=group
      OUTPUT_LENGTH=length OUTPUT_NULL=nullif OUTPUT_PRECISION=precision OUTPUT_TYPE=type`,
  },
};
