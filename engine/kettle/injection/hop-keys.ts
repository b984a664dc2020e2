import type { KeyTable } from "./kettle-keys.ts";

/** Hop's keys, where they or their tags are not Kettle's. */
export const hopKeys: KeyTable = {
  Abort: {
    "": "abort_option always_log_rows message row_threshold",
  },
  Append: {
    "": "HEAD_TRANSFORM=head_name TAIL_TRANSFORM=tail_name",
  },
  BlockingTransform: {
    "": "cache_size compress directory pass_all_rows prefix",
  },
  BlockUntilTransformsFinish: {
    "transforms/transform": "CopyNr name",
  },
  Calculator: {
    "": "failIfNoFile",
    calculation: `calc_type conversion_mask currency_symbol decimal_symbol field_a field_b field_c field_name
      grouping_symbol remove value_length value_precision value_type`,
  },
  CheckSum: {
    "": "prefix separator suffix",
  },
  CloneRow: {
    "": "addcloneflag addclonenum cloneflagfield clonenumfield nrclonefield nrcloneinfield nrclones",
  },
  Coalesce: {
    "": "EMPTY_STRING_AS_NULLS=empty_is_null",
    "fields/field": "INPUT_FIELDS=input name REMOVE_INPUT_FIELDS=remove type",
  },
  CombinationLookup: {
    "": "LAST_UPDATE_FIELD=fields/return/last_update_field SEQUENCE_FROM=fields/sequence",
    "fields/key": "KEY_FIELD=name",
  },
  ConcatFields: {
    "": `force_enclosure skip_value_empty removeSelectedFields=ConcatFields/removeSelectedFields
      targetFieldLength=ConcatFields/targetFieldLength targetFieldName=ConcatFields/targetFieldName`,
    "fields/field": `OUTPUT_CURRENCY=currency OUTPUT_DECIMAL=decimal OUTPUT_FIELDNAME=name OUTPUT_FORMAT=format
      OUTPUT_GROUP=group OUTPUT_LENGTH=length OUTPUT_NULL=nullif OUTPUT_PRECISION=precision
      OUTPUT_TRIM=trim_type OUTPUT_TYPE=type`,
  },
  Constant: {
    "fields/field": "currency decimal format group length name nullif precision set_empty_string type",
  },
  CSVInput: {
    "": `ADD_RESULT=add_filename_result buffer_size FILE_ENCODING=encoding IGNORE_FIELDS=ignoreFields
      NEWLINES_IN_FIELDS=newline_possible ROW_NUMBER_FIELDNAME=rownum_field RUNNING_IN_PARALLEL=parallel
      SCHEMA_DEFINITION=schemaDefinition`,
    "fields/field": `INPUT_CURRENCY=currency INPUT_DECIMAL=decimal INPUT_FORMAT=format INPUT_GROUP=group
      INPUT_LENGTH=length INPUT_NAME=name INPUT_PRECISION=precision`,
  },
  DataGrid: {
    "fields/field": "currency decimal format group length name precision set_empty_string type",
  },
  DBJoin: {
    "": "cache cache_size connection outer_join replace_vars rowlimit sql",
    "parameter/field": "name type",
  },
  DBLookup: {
    "": `cache cache_load_all cache_size connection eat_row_on_failure=lookup/eat_row_on_failure
      fail_on_multiple=lookup/fail_on_multiple orderby=lookup/orderby schema=lookup/schema
      table=lookup/table`,
    "lookup/key": "key_condition=condition key_input_field1=name key_input_field2=name2 key_table_field=field",
    "lookup/value": `return_default_type=type return_default_value=default return_rename=rename
      return_table_field=name return_trim_type=trim_type`,
  },
  DBProc: {
    "": "auto_commit connection name=result/name procedure type=result/type",
    "lookup/arg": "direction name type",
  },
  Delay: {
    "": "scaletime scaletime_field scaletime_from_field timeout timeout_field",
  },
  Delete: {
    "": "BATCH_UPDATE=use_batch commit connection schema=lookup/schema table=lookup/table",
    "lookup/key": "condition field name name2",
  },
  Denormaliser: {
    "": "key_field",
    "fields/field": "target_null_string",
    "group/field": "name",
  },
  DetectLastRow: {
    "": "resultfieldname",
  },
  DimensionLookup: {
    "": "ignore_zero_length_validity TECHNICAL_KEY_SOURCE_FIELD=tkSourceField unknown_row_check_disabled useBatch",
    "fields/field": "TYPE_OF_RETURN_FIELD=type",
  },
  DynamicSqlRow: {
    "": "connection outer_join query_only_on_change replace_vars rowlimit sql sql_fieldname",
  },
  ExcelInput: {
    "": `password accept_field accept_filenames accept_transform_name add_to_result_filenames
      bad_line_files_destination_directory bad_line_files_extension encoding error_ignored
      error_line_files_destination_directory error_line_files_extension error_line_skipped
      extensionFieldName filefield header hiddenFieldName ignore_fields lastModificationTimeFieldName limit
      line_number_files_destination_directory line_number_files_extension noempty pathFieldName
      rootUriNameFieldName rownumfield schema_definition sheetfield sheetrownumfield shortFileFieldName
      sizeFieldName stoponempty strict_types uriNameFieldName`,
    file: "exclude_filemask filemask FILENAME=name file_required include_subfolders",
    "sheets/sheet": "SHEET_IS_REGEX=is_regex",
  },
  ExecProcess: {
    "": `argumentsInFields errorfieldname exitvaluefieldname failwhennotsuccess outputlinedelimiter processfield
      resultfieldname`,
    "argumentFields/argumentField": "argumentFieldName",
  },
  ExecSql: {
    "": "connection",
  },
  FieldsChangeSequence: {
    "": "increment resultfieldName start",
    "fields/field": "name",
  },
  FieldSplitter: {
    "": "escape_string keep_split_field",
  },
  FileExists: {
    "": "addresultfilenames filenamefield filetypefieldname includefiletype resultfieldname",
  },
  FilesToResult: {
    "": "file_type filename_field",
  },
  FilterRows: {
    "": "SEND_FALSE_TRANSFORM=send_false_to SEND_TRUE_TRANSFORM=send_true_to",
  },
  Flattener: {
    "": "field_name",
    "fields/field": "name",
  },
  Formula: {
    "formulas/formula": "field_name formula replace_field set_na value_length value_precision value_type",
  },
  FuzzyMatch: {
    "": `algorithm caseSensitive closervalue from lookupfield mainstreamfield matchMode maxMatches maximalValue
      minimalValue outputmatchfield outputvaluefield separator`,
    "lookup/value": "name rename",
  },
  GetFileNames: {
    "": `doNotFailIfNoFile dynamic_include_subfolders exclude_wildcard_Field filefield filename_Field isaddresult
      limit raiseAnExceptionIfNoFile rownum rownum_field wildcard_Field`,
    file: "exclude_filemask file_required filemask include_subfolders name",
    filter: "filterfiletype",
  },
  GetFilesRowsCount: {
    "": `filefield filename_Field files_count files_count_fieldname isaddresult row_separator rows_count_fieldname
      rowseparator_format smartCount`,
    file: "exclude_filemask file_required filemask include_subfolders name",
  },
  GetSubFolders: {
    "": "children_field foldername_dynamic foldername_field limit rownum rownum_field",
    file: "file_required name",
  },
  getXMLData: {
    "": `IsAFile IsIgnoreEmptyFile IsInFields XmlField addresultfile doNotFailIfNoFile encoding extensionFieldName
      hiddenFieldName ignorecomments include include_field lastModificationTimeFieldName limit loopxpath
      namespaceaware pathFieldName prunePath readurl rootUriNameFieldName rownum rownum_field
      shortFileFieldName sizeFieldName uriNameFieldName usetoken validating`,
    "fields/field": `currency decimal element_type format group length name precision repeat result_type trim_type
      type xPath`,
    file: "exclude_filemask file_required filemask filename=name include_subfolders",
  },
  GroupBy: {
    "": `ADD_GROUP_LINENR=add_linenr ADD_GROUP_LINENR_FIELD=linenr_fieldname ALWAYS_GIVE_ROW=give_back_row
      field_ignore ignore_aggregate`,
    "fields/field": "AGG_FIELD=aggregate AGG_ORDER_FIELD=orderfield",
    "group/field": "GROUP_FIELD=name",
  },
  Http: {
    "": `CLOSE_IDLE_CONNECTIONS_TIME=closeIdleConnectionsTime CONNECTION_TIMEOUT=connectionTimeout encoding
      HTTP_LOGIN=httpLogin HTTP_PASSWORD=httpPassword IGNORE_SSL=ignoreSsl PROXY_HOST=proxyHost
      PROXY_PORT=proxyPort RESPONSE_HEADER_FIELD_NAME=result/response_header
      RESPONSE_TIME_FIELD_NAME=result/response_time RESULT_CODE_FIELD_NAME=result/code
      RESULT_FIELD_NAME=result/name SOCKET_TIMEOUT=socketTimeout url URL_FIELD=urlField
      URL_IN_FIELD=urlInField`,
    "lookup/arg": "ARGUMENT_FIELD=name ARGUMENT_PARAMETER=parameter",
    "lookup/header": "HEADER_FIELD=name HEADER_PARAMETER=parameter",
  },
  HttpPost: {
    "": `closeIdleConnectionsTime connectionTimeout contentType encoding httpLogin httpPassword ignoreSsl
      multipartupload postafile proxyHost proxyPort requestEntity socketTimeout url urlField urlInField`,
    result: "code name response_header response_time",
  },
  Janino: {
    "": "java_target_version",
    formula: "FIELD_FORMULA=formula_string field_name replace_field value_length value_precision",
  },
  JavaFilter: {
    "": "condition send_false_to send_true_to",
  },
  JoinRows: {
    "": "MAIN_TRANSFORM=main",
  },
  JsonInput: {
    "": `ACCEPT_FILE_FIELD=accept_field ACCEPT_FILE_NAMES=accept_filenames
      ACCEPT_FILE_TRANSFORM=accept_transform_name ADD_FILES_TO_RESULT=add_to_result_filenames
      DEFAULT_PATH_LEAF_TO_NULL=defaultPathLeafToNull PASS_THROUGH_FIELDS=passing_through_fields`,
    "files/file": "exclude_filemask filemask FILENAME=name file_required include_subfolders type_filter",
  },
  JsonOutput: {
    "": `addToResult createParentFolder dateInFilename dateTimeFormat doNotOpenNewFileInit encoding extension
      fileAppended fileAsCommand fileCompression fileName jsonBloc nrRowsInBloc operation_type outputValue
      partNrInFilename specifyingFormat timeInFilename transformNrInFilename`,
    "fields/field": "element name",
  },
  LoadFileInput: {
    "": `ADD_RESULT_FILE=addresultfile DYNAMIC_FILENAME_FIELD=DynamicFilenameField encoding
      FILE_EXTENSION_FIELDNAME=extensionFieldName FILE_HIDDEN_FIELDNAME=hiddenFieldName
      FILE_LAST_MODIFICATION_FIELDNAME=lastModificationTimeFieldName FILE_PATH_FIELDNAME=pathFieldName
      FILE_ROOT_URI_FIELDNAME=rootUriNameFieldName FILE_SHORT_FILE_FIELDNAME=shortFileFieldName
      FILE_SIZE_FIELDNAME=sizeFieldName FILE_URI_FIELDNAME=uriNameFieldName
      IGNORE_EMPTY_FILE=IsIgnoreEmptyFile IGNORE_MISSING_PATH=IsIgnoreMissingPath include include_field
      IS_IN_FIELDS=IsInFields limit rownum rownum_field`,
    "fields/field": `FIELD_CURRENCY=currency FIELD_DECIMAL=decimal FIELD_ELEMENT_TYPE=element_type
      FIELD_FORMAT=format FIELD_GROUP=group FIELD_LENGTH=length FIELD_NAME=name
      FIELD_PRECISION=precision FIELD_REPEAT=repeat FIELD_TRIM_TYPE=trim_type FIELD_TYPE=type`,
    "files/file": "exclude_filemask filemask FILENAME=name file_required include_subfolders type_filter",
  },
  MappingInput: {
    "fields/field": "length name precision type",
  },
  MergeJoin: {
    "": "LEFT_TRANSFORM=transform1 RIGHT_TRANSFORM=transform2",
  },
  MergeRows: {
    "": "align_input_layouts COMPARE_TRANSFORM=compare DIFF_FIELD=diff-field REFERENCE_TRANSFORM=reference",
    "passthrough-fields/passthrough-field": "referenceField renameTo sourceField",
  },
  MultiwayMergeJoin: {
    "transforms/transform": "INPUT_TRANSFORMS=.",
  },
  Normaliser: {
    "": "typefield",
  },
  NumberRange: {
    "": "FALL_BACK_VALUE=fallBackValue INPUT_FIELD=inputField OUTPUT_FIELD=outputField",
    "rules/rule": "lower_bound upper_bound value",
  },
  ParquetFileInput: {
    "": "filename_field metadata_filename nulls_when_empty",
    "fields/field": "source_field target_field target_format target_length target_precision target_type",
  },
  ParquetFileOutput: {
    "": `compression_codec data_page_size dictionary_page_size filename_base filename_compression_before_extension
      filename_create_parent_folders filename_datetime_format filename_ext filename_include_copy
      filename_include_date filename_include_datetime filename_include_split filename_include_time
      filename_split_size row_group_size version`,
    "fields/field": "source_field target_field",
  },
  PipelineExecutor: {
    "": `execution_errors_field execution_exit_status_field execution_files_retrieved_field
      execution_lines_deleted_field execution_lines_input_field execution_lines_output_field
      execution_lines_read_field execution_lines_rejected_field execution_lines_updated_field
      execution_lines_written_field execution_log_channelid_field execution_log_text_field
      execution_result_field execution_result_target_transform execution_time_field
      executors_output_transform filenameField filenameInField group_field group_size group_time
      inherit_all_vars result_files_file_name_field result_files_target_transform
      result_rows_target_transform run_configuration wait_timeout`,
    "parameters/variable_mapping": "field input variable",
    result_rows_field: "length name precision type",
  },
  ProcessFiles: {
    "": `addresultfilenames createparentfolder operation_type overwritetargetfile simulate sourcefilenamefield
      targetfilenamefield`,
  },
  PropertyInput: {
    "": `encoding extensionFieldName file_type filefield filename_Field hiddenFieldName include include_field
      ini_section ini_section_field isaddresult lastModificationTimeFieldName limit pathFieldName
      resetrownumber resolvevaluevariable rootUriNameFieldName rownum rownum_field section
      shortFileFieldName sizeFieldName uriNameFieldName`,
    "fields/field": "column currency decimal format group length name precision repeat trim_type type",
    file: "exclude_filemask file_required filemask include_subfolders name",
  },
  RandomValue: {
    "": "seed",
    "fields/field": "name type",
  },
  RegexEval: {
    "": `allowcapturegroups canoneq caseinsensitive comment dotall matcher multiline replacefields resultfieldname
      script unicode unix usevar`,
    "fields/field": "currency decimal format group ifnull length name nullif precision trimtype type",
  },
  ReservoirSampling: {
    "": "sample_size seed",
  },
  Rest: {
    "": `APPLICATION_TYPE=applicationType BODY_FIELD=bodyField connection_name CONNECTION_TIMEOUT=connectionTimeout
      DYMAMIC_METHOD=dynamicMethod HTTP_LOGIN=httpLogin HTTP_PASSWORD=httpPassword IGNORE_SSL=ignoreSsl
      MAX_PAGES_LOOPS=maxPagesLoops method METHOD_FIELD_NAME=methodFieldName non_preemptive_basic_auth
      PAGINATION_ENABLED=paginationEnabled PROXY_HOST=proxyHost PROXY_PORT=proxyPort
      READ_TIMEOUT=readTimeout RESPONSE_HEADER=result/response_header RESPONSE_TIME=result/response_time
      RESULT_BINARY=result/binary RESULT_CODE=result/code RESULT_FIELD_NAME=result/name
      RESULT_SPLIT_PATH=resultSplitPath RETRY_DELAY_MS=retryDelayMs RETRY_TIMES=retryTimes
      STREAMING_ENABLED=streamingEnabled STREAMING_EVENT_ID_FIELD=streamingEventIdField
      STREAMING_EVENT_NAME_FIELD=streamingEventNameField STREAMING_FORMAT=streamingFormat
      TRUSTSTORE_FILE=trustStoreFile TRUSTSTORE_PASSWORD=trustStorePassword url URL_IN_FIELD=urlField`,
    "headers/header": "HEADER_FIELD_FIELD=field HEADER_FIELD_NAME=name",
    "matrixParameters/matrixParameter": "MATRIX_PARAMETER_FIELD=field MATRIX_PARAMETER_NAME=name",
    "parameters/parameter": "PARAMETER_FIELD=field PARAMETER_NAME=name",
    "retryMethods/retryMethod": "RETRY_METHOD=.",
    "retryStatusCodes/retryStatusCode": "RETRY_STATUS_CODE=.",
  },
  RowGenerator: {
    "": "interval_in_ms last_time_field limit never_ending row_time_field",
    "fields/field": "currency decimal format group length name nullif precision set_empty_string type",
  },
  RowsFromResult: {
    "fields/field": "FIELD_LENGTH=length FIELD_NAME=name FIELD_PRECISION=precision FIELD_TYPE=type",
  },
  SampleRows: {
    "": "linenumfield linesrange",
  },
  ScriptValueMod: {
    "": "LANGUAGE_VERSION=languageVersion",
    "jsScripts/jsScript": "SCRIPT_TYPE=jsScript_type",
  },
  SelectValues: {
    "fields/meta": "META_ROUNDING_TYPE=roundingType",
  },
  Sequence: {
    "": "connection counter_name increment_by max_value schema seqname start_at use_counter use_database valuename",
  },
  SetVariable: {
    "": "use_formatting",
    "fields/field": "default_value field_name variable_name variable_type",
  },
  SimpleMapping: {
    "": `DESCRIPTION=mappings/output/description INHERIT_ALL_VARIABLES=mappings/parameters/inherit_all_vars
      MAIN_PATH=mappings/output/main_path RENAME_ON_OUTPUT=mappings/output/rename_on_output
      SOURCE_TRANSFORM=mappings/output/input_transform TARGET_TRANSFORM=mappings/output/output_transform
      runConfiguration`,
    "mappings/input/connector": "SOURCE_FIELD=parent TARGET_FIELD=child",
    "mappings/output/connector": "SOURCE_FIELD=parent TARGET_FIELD=child",
    "mappings/parameters/variablemapping": "VALUE=input variable",
  },
  SortRows: {
    "": "COMPRESS_VARIABLE=compress_variables SORT_FILE_PREFIX=sort_prefix",
  },
  SQLFileOutput: {
    "": `AddToResult DoNotOpenNewFileInit=file/DoNotOpenNewFileInit StartNewLine add_date=file/add_date
      add_time=file/add_time append=file/append connection create
      create_parent_folder=file/create_parent_folder dateformat encoding extension=file/extension
      haspartno=file/haspartno name=file/name schema split=file/split splitevery=file/splitevery table
      truncate`,
  },
  StreamLookup: {
    "": "input_sorted SOURCE_TRANSFORM=from",
  },
  StringOperations: {
    "fields/field": `INITCAP=init_cap LOWERUPPER=lower_upper MASKXML=mask_xml PADCHAR=pad_char PADDING=padding_type
      PADLEN=pad_len SOURCEFIELDS=in_stream_name SPECIALCHARS=remove_special_characters
      TARGETFIELDS=out_stream_name TRIMTYPE=trim_type`,
  },
  SwitchCase: {
    "": "DEFAULT_TARGET_TRANSFORM_NAME=default_target_transform",
    "cases/case": "SWITCH_CASE_TARGET.CASE_TARGET_TRANSFORM_NAME=target_transform",
  },
  TableExists: {
    "": "connection resultfieldname schemaname tablenamefield",
  },
  TableInput: {
    "": "specify_fields sql_from_file use_named_parameters validate_specified_fields lookup",
    "fields/field": `FIELD_FORMAT=format FIELD_LENGTH=length FIELD_NAME=name FIELD_PRECISION=precision
      FIELD_TYPE=type`,
  },
  TableOutput: {
    "": `add_columns always_drop_and_recreate AUTO_GENERATED_KEY_FIELD=specify_fields auto_update_table_structure
      change_column_types drop_columns only_when_have_rows PARTITION_DATA_PER=partitionDataPer
      RETURN_AUTO_GENERATED_KEY=return_field STORE_TABLE_NAME=tablename_in_table connection return_keys`,
    "fields/field": "DATABASE_FIELDNAME=column_name STREAM_FIELDNAME=stream_name",
  },
  TextFileInput2: {
    "": `ACCEPT_FILE_TRANSFORM=accept_transform_name COMPRESSION_TYPE=compression file_type ignore_fields
      null_if_not_enclosed PREPEND_FILENAME=prependFileName schema_definition`,
    "fields/field": "FIELD=.",
    "files/file": "exclude_filemask filemask FILENAME=name file_required include_subfolders type_filter",
  },
  TextFileOutput: {
    "": "EXTENSION=file/extension ignore_fields INC_TRANSFORMNR_IN_FILENAME=file/split schema_definition",
    "fields/field": "OUTPUT_ROUNDING=roundingType",
  },
  TypeExitExcelWriterTransform: {
    "": `SpecifyFormat=file/SpecifyFormat add_date=file/add_date add_time=file/add_time add_to_result_filenames
      appendEmpty appendLines appendOffset appendOmitHeader autosizecolums=file/autosizecolums
      createParentFolder=file/createParentFolder date_time_format=file/date_time_format
      do_not_open_newfile_init=file/do_not_open_newfile_init enabled=template/enabled
      extension=file/extension filename=template/filename filename_field=file/filename_field
      filename_in_field=file/filename_in_field footer forceFormulaRecalculation header
      hidden=template/hidden if_file_exists=file/if_file_exists if_sheet_exists=file/if_sheet_exists
      ignore_fields leaveExistingStylesUnchanged makeSheetActive name=file/name password=file/password
      protect_sheet=file/protect_sheet protected_by=file/protected_by rowWritingMethod schemaDefinition
      sheet_enabled=template/sheet_enabled sheetname=template/sheetname split=file/split
      splitevery=file/splitevery startingCell stream_data=file/stream_data`,
    "fields/field": `CELLCOMMENT=commentField COMMENTAUTHOR=commentAuthorField FIELDTITLE=title formula
      hyperlinkField styleCell TITLESTYLE=titleStyleCell`,
  },
  Unique: {
    "": "count_field count_rows error_description reject_duplicate_row",
    "fields/field": "case_insensitive name",
  },
  UniqueRowsByHashSet: {
    "": "error_description reject_duplicate_row store_values",
    "fields/field": "COMPARE_FIELD_NAME=name",
  },
  Validator: {
    "": "suppress_error_log suppress_log_failed_data",
    validator_field: "SOURCING_TRANSFORM_NAME=sourcing_transform",
  },
  ValueMapper: {
    "": "KEEP_ORIGINAL_ON_NON_MATCH=keep_original_value_on_non_match target_type",
    "fields/field": "empty_string_equals_null",
  },
  WorkflowExecutor: {
    "": `execution_errors_field execution_exit_status_field execution_files_retrieved_field
      execution_lines_deleted_field execution_lines_input_field execution_lines_output_field
      execution_lines_read_field execution_lines_rejected_field execution_lines_updated_field
      execution_lines_written_field execution_log_channelid_field execution_log_text_field
      execution_result_field execution_result_target_transform execution_time_field filename filenameField
      filenameInField group_field group_size group_time inherit_all_vars result_files_file_name_field
      result_files_target_transform result_rows_target_transform run_configuration wait_timeout`,
    "parameters/variablemapping": "field input variable",
    result_rows_field: "length name precision type",
  },
  WriteToLog: {
    "": `DISPLAY_HEADER=displayHeader LIMIT_ROWS=limitRows LIMIT_ROWS_NUMBER=limitRowsNumber LOG_MESSAGE=logmessage
      loglevel`,
    "fields/field": "name",
  },
  XMLInputStream: {
    "": `addResultFile dataTypeDescriptionField dataTypeNumericField defaultStringLen enableNamespaces enableTrim
      encoding filename filenameField includeDataTypeDescriptionField includeDataTypeNumericField
      includeFilenameField includeRowNumberField includeXmlDataNameField includeXmlDataValueField
      includeXmlElementIDField includeXmlElementLevelField includeXmlLocationColumnField
      includeXmlLocationLineField includeXmlParentElementIDField includeXmlParentPathField
      includeXmlPathField nrRowsToSkip rowLimit rowNumberField sourceFieldName sourceFromInput
      xmlDataNameField xmlDataValueField xmlElementIDField xmlElementLevelField xmlLocationColumnField
      xmlLocationLineField xmlParentElementIDField xmlParentPathField xmlPathField`,
  },
  XMLOutput: {
    "": "EXTENSION=file/extension INC_TRANSFORMNR_IN_FILENAME=file/split",
  },
};
